"""The embedded table as LangChain `Embeddings`."""

from langchain_core.embeddings import Embeddings

from twopass.evidence.wordllama import WordLlama


class WordLlamaEmbeddings(WordLlama, Embeddings):
    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [row.tolist() for row in self.encode(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
