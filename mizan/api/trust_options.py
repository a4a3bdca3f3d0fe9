"""The options of the runs that test a judge. They are apart, since other runs should not wait for them."""

from mizan.trust.options import CalibrationOptions, ProbeOptions, RegressionOptions

__all__ = ["CalibrationOptions", "ProbeOptions", "RegressionOptions"]
