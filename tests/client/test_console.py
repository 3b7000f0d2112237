from playwright.sync_api import expect

from tests.console.conftest import console  # noqa: F401
from tests.support.receiver import receiver


def test_a_webhook_is_added_tried_and_deleted(console, server, client, project):  # noqa: F811
    console.sign_in(f"{server.url}/#/projects/{project.id}/settings")
    section = console.page.get_by_role("region", name="Webhooks")
    with receiver() as hook:
        console.submit_dialog("Add webhook", "Add", url=hook.url)
        assert section.get_by_label("Signing secret").input_value().startswith("whsec_")
        console.click("Send a test")
        expect(section).to_contain_text("delivered")
        hook.answer = lambda _: (500, {}, b"")
        console.click("Send a test")
        expect(section).to_contain_text("answered 500")
    console.screenshot("webhooks")
    console.submit_dialog("Delete", "Delete")
    expect(section.get_by_role("listitem")).to_have_count(0)
    assert client.list_webhooks(project.id) == []
