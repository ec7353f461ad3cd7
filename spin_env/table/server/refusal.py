"""Why a request to the table is not served."""

from spin_env.core.errors import SpinError


class Refusal(SpinError):
    """A refusal with its HTTP status. Nothing has changed, and the message is fit for the page."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
