"""Lets the graph use a client that must stay on its caller's thread."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from twopass.chat import Abort, ChatError, Reply, Request
from twopass.result import Result


class Relay:
    """A `Chat` whose requests are answered, one at a time, by the thread that called `serve`."""

    def __init__(self, name: str, answer: Callable[[Request], Reply]) -> None:
        self.name = name
        self._answer = answer
        self._waiting: SimpleQueue[tuple[Request, Future[Reply]] | None] = SimpleQueue()
        self._requests = iter(self._waiting.get, None)

    async def complete(self, request: Request) -> Reply:
        reply: Future[Reply] = Future()
        reply.set_running_or_notify_cancel()  # from here on, only the serving thread settles it
        self._waiting.put((request, reply))
        return await asyncio.wrap_future(reply)

    def serve(self, run: Callable[[], Result]) -> Result:
        """Run the graph on another thread, and answer its requests on this one.

        Any exception from `answer` but a `ChatError` stops the run, and is raised here untouched.
        """
        with ThreadPoolExecutor(1, "twopass-graph") as pool:
            outcome = pool.submit(contextvars.copy_context().run, run)
            outcome.add_done_callback(lambda _: self._waiting.put(None))
            try:
                for request, reply in self._requests:
                    self._settle(request, reply)
            finally:
                for _, reply in self._requests:  # none is left, unless the loop above was interrupted
                    reply.set_exception(Abort())
        return outcome.result()

    def _settle(self, request: Request, reply: Future[Reply]) -> None:
        try:
            reply.set_result(self._answer(request))
        except ChatError as error:
            reply.set_exception(error)
        except BaseException:
            reply.set_exception(Abort())
            raise
