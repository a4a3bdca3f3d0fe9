"""The options of the runs that rank systems or test a judge, which a plain run should not wait for."""

from mizan.evaluation.ranking.options import GoodOptions, RankingOptions
from mizan.trust.options import CalibrationOptions, ProbeOptions, RegressionOptions

__all__ = ["CalibrationOptions", "GoodOptions", "ProbeOptions", "RankingOptions", "RegressionOptions"]
