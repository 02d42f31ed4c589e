"""The gate's side of requests: it uses a person's answer, or asks for one and waits."""

import time
from contextlib import suppress

from approvals.policy.model import contents
from approvals.policy.notify import inbox_url, notify_urls
from approvals.runner.gate.asking import Caller
from approvals.runner.gate.describing import describe
from approvals.runner.gate.needs import digest_of, needs_of
from approvals.runner.gate.pace import Pace
from approvals.runner.gate.ruling import Ruling
from approvals.runner.gate.terms import Setting
from approvals.runner.store import Store, StoreError
from approvals.runner.store.request_types import Choice, Request

POLL_SECONDS = 0.25
_NOT_FILED = "no request was filed"

# The store has no place for requests, or the call has no place in one.
_FAULTS = (StoreError, TypeError, ValueError, RecursionError)


def consult(ruling: Ruling, setting: Setting, caller: Caller, *, files: bool) -> Ruling:
    """Applies the answer to this call if there is one. Otherwise it `files` a request."""
    if not contents(setting.policy).lock.requests:
        return ruling.warning(f"{_NOT_FILED}: the system policy bars requests") if files else ruling
    requests = setting.store.requests
    try:
        digest = digest_of(ruling.call, setting)
        if not files:
            known = requests.has_current(digest)
            found = requests.take_reply(digest, needs_of(ruling), caller.run) if known else None
            return _with(found, ruling) if found else ruling
        needs, asked = needs_of(ruling), describe(ruling, setting, caller)
        request, is_new = requests.take_reply_or_file(digest, needs, asked)
        if caller.resumes and not request.reply:
            requests.add_waiter(request.id, caller.run)
    except _FAULTS as fault:
        return ruling.warning(f"{_NOT_FILED}: {fault}") if files else ruling
    ruling = _with(request, ruling)
    return _announce(request, ruling, setting) if is_new else ruling


def _announce(request: Request, ruling: Ruling, setting: Setting) -> Ruling:
    """Runs once for each new request, in whichever process filed it."""
    policy, environ = setting.policy, setting.environ
    if urls := notify_urls(policy, environ):
        from approvals.runner.notify.announcing import announce  # Most calls need none of it.

        for warning in announce(request, urls, inbox_url(policy, environ), environ):
            ruling = ruling.warning(warning)
    return ruling


def _with(request: Request, ruling: Ruling) -> Ruling:
    if reply := request.reply:
        agreed = reply.choice is not Choice.REJECT
        ruling = ruling.answered(agreed=agreed, message=reply.message)
    return ruling.following(request)


def release(ruling: Ruling, setting: Setting, run: str) -> None:
    """A run that has made a call, or heard a no, must not make it again when it is resumed."""
    with suppress(*_FAULTS):
        if awaited := setting.store.requests.awaited_by(run):
            digest = digest_of(ruling.call, setting)
            if any(request.digest == digest for request in awaited):
                setting.store.requests.release(digest, run)


async def wait_until_closed(id: str, store: Store, deadline: float, pace: Pace) -> Request | None:
    """None once the monotonic `deadline` has passed. Nothing is held between two looks."""
    while (left := deadline - time.monotonic()) > 0:
        await pace.sleep(min(left, POLL_SECONDS))
        with suppress(StoreError):  # It may be restarting.
            if not await pace.do(store.requests.is_open, id):
                return await pace.do(store.requests.get, id)
    return None
