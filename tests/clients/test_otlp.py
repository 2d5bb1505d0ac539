from afterword.clients.otlp.connect import close_exporters, open_exporter
from afterword.core.paths import find_places
from afterword.core.settings import Settings
from tests.support.collector import Sink


def test_an_event_arrives_with_no_otel_variable_and_has_its_name_as_its_body(repo, monkeypatch):
    with Sink() as sink:
        monkeypatch.setenv("AFTERWORD_OTLP_ENDPOINT", sink.url)
        monkeypatch.setenv("AFTERWORD_OTLP_HEADERS", "signoz-ingestion-key=k1")
        open_exporter(Settings(find_places())).event("afterword.signal", {})
        close_exporters()
        sink.wait_for(lambda: sink.events)
    assert sink.events[0].raw.body.string_value == "afterword.signal"
    assert sink.headers[0]["signoz-ingestion-key"] == "k1"
