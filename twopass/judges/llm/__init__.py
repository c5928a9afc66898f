"""The judge that asks a chat model: its prompts, its reply schemas, and how it reads a reply."""

from twopass.judges.llm.judge import LLMJudge

__all__ = ["LLMJudge"]
