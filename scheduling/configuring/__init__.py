"""Operations Configuration in the browser, for every job kind."""
