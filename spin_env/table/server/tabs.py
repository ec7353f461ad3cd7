"""Requests from a tab that has lost touch: it outlived its server, or an answer never reached it."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spin_env.table.server.guard import refuse
from spin_env.table.server.refusal import Refusal

_MOST_KEPT = 64  # answers


class Tabs:
    """ASGI middleware. A page names the `launch` that it came from, and gives each deed a ticket.

    It repeats the ticket if it had no answer, and then gets the first answer, so that nothing is done twice.
    """

    def __init__(self, app: ASGIApp, launch: str) -> None:
        self.app, self.launch = app, launch
        self._answers: dict[str, list[Message]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if headers.get("spin-launch", self.launch) != self.launch:
            await refuse(Refusal(410, "another table is served here now"))(scope, receive, send)
        elif ticket := headers.get("spin-ticket"):
            for message in self._answers.get(ticket) or await self._answer(ticket, scope, receive):
                await send(message)
        else:
            await self.app(scope, receive, send)

    async def _answer(self, ticket: str, scope: Scope, receive: Receive) -> list[Message]:
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self.app(scope, receive, keep)
        self._answers[ticket] = messages
        if len(self._answers) > _MOST_KEPT:
            del self._answers[next(iter(self._answers))]
        return messages
