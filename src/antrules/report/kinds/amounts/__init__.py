"""The report on a model that predicts amounts."""
