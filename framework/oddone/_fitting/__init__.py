"""Fitting, calibration and the fitted model."""
