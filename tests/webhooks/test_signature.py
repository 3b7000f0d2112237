import re
import time
from pathlib import Path

from keytrack.infra.db.tables.webhooks import WebhookDelivery
from keytrack_stitcher.webhooks.sending import signed_headers

SECRET = "whsec_" + "QUJD" * 8


def test_the_check_in_the_docs_takes_only_what_is_genuine_and_fresh():
    page = (Path(__file__).parents[2] / "docs/webhooks.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    is_genuine, delivery = (
        names["is_genuine"],
        WebhookDelivery(id="a", webhook_id="b", type="test", body="{}"),
    )
    headers = signed_headers(SECRET, delivery, int(time.time()))
    assert is_genuine(SECRET, headers, b"{}")
    assert not is_genuine(SECRET, headers, b"{} ")
    assert not is_genuine(SECRET, headers | {"webhook-id": "c"}, b"{}")
    assert not is_genuine(SECRET, signed_headers(SECRET, delivery, int(time.time()) - 600), b"{}")
