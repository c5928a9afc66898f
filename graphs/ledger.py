"""What each served run has spent. It is kept in the server's store, because a caller can write a thread's state."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

from langgraph.store.base import BaseStore

from twopass.chat.budget import Budget
from twopass.log import logger
from twopass.models.calls import Call
from twopass.models.settings import Settings

NAMESPACE = ("twopass-ledger",)
"""`auth.py` keeps callers from writing there."""


class Account(Budget):
    """One run's budget, shared by all that goes on from that run: a resume, a fork or a copy, even at once."""

    def __init__(self, name: str, ledger: "Ledger", store: BaseStore) -> None:
        super().__init__(ledger.settings.max_calls, ledger.settings.max_tokens)
        self.name = name
        self._ledger, self._store = ledger, store
        self._lock = threading.Lock()  # the server may give each invocation a thread of its own

    def reserve(self, tokens: int) -> str | None:
        with self._lock:
            refusal = super().reserve(tokens)
        self._ledger.save(self)
        return refusal

    def settle(self, reserved: int, call: Call) -> None:
        if call.reply is None and call.error is None:
            return  # the caller cancelled it, and the provider has the prompt all the same
        with self._lock:
            super().settle(reserved, call)
        self._ledger.save(self)

    def write(self) -> None:
        self._store.put(NAMESPACE, self.name, {"calls": self.calls, "tokens": self.tokens}, index=False)


class Ledger:
    """An account is in memory while it is in use or unsaved, and otherwise only in the store."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._in_use: WeakValueDictionary[str, Account] = WeakValueDictionary()
        self._unsaved: dict[str, Account] = {}
        self._lock = threading.Lock()
        # One thread, so that writes land in order, and neither block the event loop nor die with a cancelled run.
        self._writer = ThreadPoolExecutor(1, "twopass-ledger")

    def open(self, store: BaseStore) -> Account:
        account = Account(secrets.token_hex(16), self, store)
        self._in_use[account.name] = account
        self.save(account)
        return account

    def find(self, name: object, store: BaseStore) -> Account | None:
        """`name` comes from the caller, so only one that `open` gave out finds an account."""
        if not isinstance(name, str):
            return None
        with self._lock:
            return self._in_use.get(name) or self._load(name, store)

    def save(self, account: Account) -> None:
        self._writer.submit(self._write, account)

    def flush(self) -> None:
        """Waits for the writes so far."""
        self._writer.submit(lambda: None).result()

    def _load(self, name: str, store: BaseStore) -> Account | None:
        if not (item := store.get(NAMESPACE, name)):
            return None
        account = self._in_use[name] = Account(name, self, store)
        account.calls, account.tokens = item.value["calls"], item.value["tokens"]
        return account

    def _write(self, account: Account) -> None:
        try:
            account.write()
        except Exception as error:
            self._unsaved[account.name] = account  # held, so that the store's older count is not read back
            logger().warning("ledger_not_saved", error=repr(error))
        else:
            self._unsaved.pop(account.name, None)
