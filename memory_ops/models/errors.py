"""Every error belongs to one of three families, and the family decides what happens next.

    RemqError
    ├── CallerError          the request is at fault: a 4xx, and nothing is stored
    │   ├── Unauthorized, Forbidden
    │   ├── NotFound
    │   ├── Conflict
    │   ├── TooLarge
    │   └── QueueFull
    ├── RetryableError       it may work next time: a part backs off and uses an attempt
    │   ├── RateLimited      the caller or the workspace has had its share for now
    │   └── Outage           a dependency is down: the queue pauses and no attempt is used
    └── PermanentError       it won't work until someone acts: a part fails at once
        └── SettingsError

A message says what happened and how to mend it. It never holds a user's text.
"""


class RemqError(Exception):
    """The base of every error that Remq raises on purpose."""

    code = "error"
    """A stable name for the cause, for programs to match on."""

    def __init__(self, message: str, *, code: str | None = None, field: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.field = field


class CallerError(RemqError):
    """The request is at fault. `field` names the place, when there is one."""

    code = "invalid_request"


class Unauthorized(CallerError):
    """The request has no valid key."""

    code = "unauthorized"


class Forbidden(CallerError):
    """The caller may not do this."""

    code = "forbidden"


class NotFound(CallerError):
    """No such job, memory, source or workspace."""

    code = "not_found"


class Conflict(CallerError):
    """The request contradicts what is already stored."""

    code = "conflict"


class TooLarge(CallerError):
    """The request body is past its limit."""

    code = "body_too_large"


class QueueFull(CallerError):
    """The workspace has too much work waiting."""

    code = "queue_full"


class RetryableError(RemqError):
    """The same call may work later, and not before `retry_after` seconds if that is set."""

    code = "retryable"

    def __init__(
        self, message: str, *, code: str | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message, code=code)
        self.retry_after = retry_after


class RateLimited(RetryableError):
    """A key's request rate or a workspace's token budget is used up."""

    code = "rate_limited"


class Outage(RetryableError):
    """A dependency is down or refuses more traffic, whatever is sent to it."""

    code = "outage"


class PermanentError(RemqError):
    """Trying again cannot help until something is changed."""

    code = "permanent"


class SettingsError(PermanentError):
    """The settings are wrong, or don't fit together."""

    code = "invalid_settings"
