"""The earlier names of `twopass.models.content`, which users' judges import."""

from twopass.models.content import Content as Card
from twopass.models.content import body_of, heading_of, length_of, text_of

__all__ = ["Card", "body_of", "heading_of", "length_of", "text_of"]
