"""The sections that every kind of target has, each with its template of the same name."""
