"""Hand a frame to the user without letting their edits reach ours."""

import pandas as pd


def lent(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy that the user may edit, which is shallow where pandas copies on write."""
    return frame.copy(deep=pd.Series([0]).to_numpy().flags.writeable)
