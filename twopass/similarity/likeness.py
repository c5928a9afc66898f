from twopass.evidence.matcher import Matcher as Likeness

__all__ = ["Likeness"]
