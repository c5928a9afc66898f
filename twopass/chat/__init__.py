"""Messages in, text and usage out. A host's own client needs only `Chat`."""

from twopass.chat.protocol import Abort, Chat, ChatError, Reply, Request
from twopass.chat.salvage import read_rows

__all__ = ["Abort", "Chat", "ChatError", "Reply", "Request", "read_rows"]
