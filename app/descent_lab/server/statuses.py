"""The HTTP status of each kind of refusal, and the kinds that only a server has."""

from descent_lab.encoding import encode
from descent_lab.errors import Forbidden, NotFound, Refusal, StorageFailure, TooLarge, Unavailable


class TimedOut(Refusal):
    """A request did not arrive in full."""


class Conflict(Refusal):
    """A sound message that does not fit a room's present state, such as a late answer."""


class Gone(Refusal):
    """A room is over for good."""


class TooMany(Refusal):
    """One visitor has used up their share."""


class Disconnected(Refusal):
    """The client has left, and will not read the answer."""


class InternalError(Refusal):
    """A fault of the server's own."""


STATUSES: dict[type, int] = {
    Forbidden: 403,
    NotFound: 404,
    TimedOut: 408,
    Conflict: 409,
    Gone: 410,
    TooLarge: 413,
    Refusal: 422,
    TooMany: 429,
    Disconnected: 499,
    InternalError: 500,
    Unavailable: 503,
    StorageFailure: 507,
}


def status_of(refusal: Refusal) -> int:
    return next(STATUSES[kind] for kind in type(refusal).__mro__ if kind in STATUSES)


def stream_error(refusal: Refusal, run: int | None) -> str:
    """A refusal as a message of `/api/stream`."""
    error = {"type": "error", "run": run, "status": status_of(refusal), "detail": str(refusal)}
    return encode(error | refusal.as_json()).decode()
