"""From training rows and a recipe to a calibrated model."""
