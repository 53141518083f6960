"""Tables over HTTP and from the command line."""

import socket
import subprocess

import httpx
import pytest

from descent_lab.server import limits
from tests.rooms.support import until
from tests.servers import COMMAND, serving

FILE = {"file": ("houses.csv", "Houses\narea;price\n1;3,0\n2;5,0\n3;?\n4;9,0\n")}
PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
FORM = {"Content-Type": "multipart/form-data; boundary=x"}


def fit(client, id, x="area", y="price"):
    data = {"kind": "table", "id": id, "x": [x], "y": y}
    return client.post("/api/runs", json={"data": data})


def begin_upload(server, length):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST /api/tables HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\n"
    connection.sendall(f"{head}Content-Type: {FORM['Content-Type']}\r\n\r\n".encode() + PART)
    return connection


def test_upload_describe_run_and_delete(client):
    table = client.post("/api/tables", files=FILE).json()
    assert [(c["name"], c["type"]) for c in table["columns"]] == [
        ("area", "number"),
        ("price", "number"),
    ]
    assert table["preview"] == [[1, 3], [2, 5], [3, None], [4, 9]]
    assert table["left_out"] == [{"line": 1, "reason": "above the table", "text": "Houses"}]
    url, token = f"/api/tables/{table['id']}", table.pop("token")
    assert client.get(url).json() == table

    result = fit(client, table["id"]).json()
    assert result["rows"] == 3
    assert result["paths"][0]["coefficients"] == pytest.approx([1, 2], abs=1e-4)

    assert client.delete(url).status_code == client.delete(f"{url}?token=é").status_code == 403
    assert client.delete(url, headers={"Authorization": f"Bearer {token}"}).status_code == 204
    assert client.get(url).status_code == fit(client, table["id"]).status_code == 404
    assert client.get("/api/tables").status_code in (404, 405)


def test_decimal_settles_a_two_way_column(client):
    file = {"file": ("a.csv", "area;price\n1;1.000\n2;2.000\n3;3.000\n")}
    refused = fit(client, client.post("/api/tables", files=file).json()["id"])
    assert (refused.status_code, refused.json()["choices"]) == (422, [".", ","])
    id = client.post("/api/tables", files=file, data={"decimal": ","}).json()["id"]
    assert fit(client, id).json()["optimum"]["coefficients"][1] == pytest.approx(1000)


@pytest.mark.parametrize(
    ("sent", "field"),
    [
        ({"json": {}}, "file"),
        ({"content": b"junk", "headers": FORM}, "file"),
        ({"files": {"table": FILE["file"]}}, "file"),
        ({"files": FILE, "data": {"decimal": ";"}}, "decimal"),
        ({"files": FILE, "data": {"header": "900"}}, "header"),
        ({"files": FILE, "data": {"encoding": "rot13"}}, "encoding"),
        ({"files": FILE, "data": {"colour": "red"}}, "colour"),
    ],
)
def test_a_bad_form_names_its_field(client, sent, field):
    response = client.post("/api/tables", **sent)
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_uploads_are_limited_in_size(tmp_path):
    with (
        serving(data_dir=tmp_path, upload_mb=1) as server,
        httpx.Client(base_url=server.url) as web,
    ):
        with begin_upload(server, 10**10) as connection:
            assert b" 413 " in connection.recv(100)
        undeclared = iter([PART, *[b"1,2\n" * 100_000] * 3])
        assert web.post("/api/tables", content=undeclared, headers=FORM).status_code == 413


def test_a_table_is_not_kept_for_a_client_that_has_gone(tmp_path):
    rows = b"$1.5 ,2\n" * limits.MB + b"\r\n--x--\r\n"
    with serving(data_dir=tmp_path) as server:
        with begin_upload(server, len(PART) + len(rows)) as connection:
            connection.sendall(rows)
            until(lambda: list(tmp_path.rglob("*.partial")))
        until(lambda: not list(tmp_path.rglob("*.p*")))


def test_a_kill_during_an_upload_loses_no_table_and_adds_none(tmp_path):
    rows = b"$1.5 ,2\n" * (4 * limits.MB) + b"\r\n--x--\r\n"
    with serving(data_dir=tmp_path) as server:
        id = httpx.post(f"{server.url}/api/tables", files=FILE, timeout=60).json()["id"]
        with begin_upload(server, len(PART) + len(rows)) as connection:
            connection.sendall(rows)
            until(lambda: list(tmp_path.rglob("*.partial")))
            server.process.kill()
            server.process.wait()
    assert [path.stem for path in tmp_path.rglob("*.parquet")] == [id]
    with (
        serving(data_dir=tmp_path) as server,
        httpx.Client(base_url=server.url, timeout=120) as web,
    ):
        assert fit(web, id).json()["rows"] == 3


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("DESCENT_LAB_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DESCENT_LAB_STORE_MB", "1")
    return lambda *args: subprocess.run([COMMAND, *args], capture_output=True, text=True)


def test_import_prints_the_id_and_what_it_left_out(command, store, tmp_path):
    (path := tmp_path / "a.csv").write_text("Title\nx;y\n1;1.200\n2;3.400\n")
    done = command("import", path, "--decimal", ",")
    assert store.source(done.stdout.strip(), ["x"], "y", None).read([0])[1, 1] == 3400
    assert "Left out line 1" in done.stderr
    missing = command("import", tmp_path / "nope.csv")
    assert missing.returncode and "cannot be read" in missing.stderr


def test_census_follows_its_recipe_and_is_outside_the_quota(command, store):
    source = store.source(
        command("census", "--rows", "300000").stdout.strip(), ["age"], "income", None
    )
    moments = source.moments()
    scatter = moments.factor.T @ moments.factor
    assert source.rows == 300_000
    assert scatter[0, 1] / scatter[0, 0] == pytest.approx(800, abs=5)
