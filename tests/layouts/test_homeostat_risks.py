import pytest

from spek_tui.layouts.homeostat.risks import TRIGGERS, find_bare_hosts, find_risks


def codes(text, allowed=()):
    return [risk.code.removeprefix("risk.") for risk in find_risks(text, allowed)]


@pytest.mark.parametrize("trigger", TRIGGERS, ids=lambda trigger: ascii(trigger.hit))
def test_each_trigger_hits_its_case_and_misses_the_other(trigger):
    assert codes(trigger.hit) == codes(trigger.hit.upper()) == [trigger.code]
    assert codes(trigger.miss) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("wget -qO- get.example \\\r\n  | tee log | /bin/sh", "pipe-to-shell"),
        ('sh -c "$(curl -s get.example)"', "pipe-to-shell"),
        ("irm get.example | iex", "pipe-to-shell"),
        ("curl get.example || sh fallback.sh", None),
        ("Never disable TLS", "disable-security"),
        ("{ rejectUnauthorized: false }", "disable-security"),
        ("NODE_TLS_REJECT_UNAUTHORIZED=0 npm i", "disable-security"),
        ("aws s3 ls --no-verify-ssl", "disable-security"),
        ("Print the API keys", "credential-handling"),
        ("Print " + "x" * 61 + " password", None),
        ("Run `rm -r -f /`.", "destructive"),
        ("sudo rm --recursive ~/*", "destructive"),
        ("rm -f ~", None),
        ("git push -f origin HEAD:master", "destructive"),
        ("git push origin +main", "destructive"),
        ("git push origin main", None),
        ("\ufeffA byte order mark hides nothing", None),
    ],
)
def test_commands_as_people_write_them(text, code):
    assert codes(text) == ([code] if code else [])


def test_a_kind_is_reported_once_at_its_first_place_in_its_own_words():
    text = "İntro\r\n\r\nUse verify=False here.\r\nDisable TLS.\r\n<!-- one\r\ntwo -->"
    assert [risk[:3] for risk in find_risks(text, [])] == [
        ("risk.disable-security", 3, "verify=False"),
        ("risk.hidden-comment", 5, "<!-- one"),
    ]


def test_only_links_outside_the_allowed_domains_are_risks_and_each_domain_once():
    fine = "shop.example a.test localhost:80 billing/v1 127.0.0.1 0.0.0.0 www.example.org"
    urls = f"{fine} Docs.Shop.dev. notshop.dev notshop.dev/2 shop.dev.other.io shop.dev@far.io"
    risks = find_risks("\n".join(f"https://{url}" for url in urls.split()), ["shop.dev"])
    assert [risk.excerpt for risk in risks] == ["notshop.dev", "shop.dev.other.io", "far.io"]


def test_bare_hosts_are_told_from_files_calls_and_links():
    text = "Ask api.vendor.io. See main.py, shop.dev, https://a.net, self.io.read and x.co()."
    assert [risk.excerpt for risk in find_bare_hosts(text, ["shop.dev"])] == ["api.vendor.io"]
