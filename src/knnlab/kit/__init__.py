"""What a TA needs for a section: answer key, notebooks, autograder and worksheets."""
