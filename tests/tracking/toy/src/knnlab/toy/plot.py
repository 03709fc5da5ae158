from pathlib import Path

COLOUR = "blue"


def picture(numbers):
    return (Path(__file__).parent / "templates/frame.txt").read_text() + COLOUR + numbers
