from twopass.evidence.wordllama import WordLlamaEmbeddings

__all__ = ["WordLlamaEmbeddings"]
