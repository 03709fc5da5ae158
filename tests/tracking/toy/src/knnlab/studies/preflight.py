def check_against_data(params, up_to_date):
    """The toy's tables have no columns to check."""
