"""From an encoder's features to an answer: fit, calibrate, measure, and write the tail of a model file."""
