"""Secrets and signatures, as Standard Webhooks has them."""

import hmac
import secrets
from base64 import b64decode, b64encode

from memory_ops.models.ids import now

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, event_id: str, body: bytes) -> dict[str, str]:
    """For one attempt. Receivers refuse an old timestamp, so a retry is signed afresh."""
    timestamp = str(int(now().timestamp()))
    key = b64decode(secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
