"""The report on a model that predicts the time to an event."""
