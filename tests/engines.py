"""Running exports in DuckDB, in a PostgreSQL server of one's own, and in LibreOffice.

A job is some code, the names of its columns, and rows of cells. Each runner gives a list of answers for each job,
with None where there is none.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import duckdb
import openpyxl

POSTGRES = next(iter(sorted(glob("/usr/lib/postgresql/*/bin/initdb"))[::-1]), None) or shutil.which("initdb")
OFFICE = shutil.which("soffice")


def _query(code, columns, rows):
    def quoted(text, quote):
        return "NULL" if text is None else quote + text.replace(quote, 2 * quote) + quote

    values = ", ".join(
        f"""({at}, {", ".join(quoted(cell, "'") for cell in row)})""" for at, row in enumerate(rows)
    )
    names = ", ".join(quoted(name, '"') for name in columns)
    return f"SELECT place, {code} AS answer FROM (VALUES {values}) AS given(place, {names})"


def in_duckdb(jobs):
    with duckdb.connect(config={"threads": 1}) as database:
        return [[answer for _, answer in sorted(database.sql(_query(*job)).fetchall())] for job in jobs]


@contextmanager
def _server():
    """The command line of a client. The server listens only on a socket in its own folder, and cannot be root."""
    programs, user = Path(POSTGRES).resolve().parent, "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path is short
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True, timeout=60)

        run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", "--auth=trust", "--username=tester")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off -c jit=off"
        run("pg_ctl", "--wait", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield [programs / "psql", "-XAt", "-h", folder, "-p", "5432", "-U", "tester", "postgres"]
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


def in_postgres(jobs):
    script = "".join(
        f"SELECT json_agg(answer ORDER BY place) FROM ({_query(*job)}) AS answers;\n" for job in jobs
    )
    with _server() as client:
        command, environment = [*client, "-v", "ON_ERROR_STOP=1"], {"PGCLIENTENCODING": "UTF8"}
        done = subprocess.run(
            command, input=script.encode(), env=environment, capture_output=True, timeout=300
        )
    assert done.returncode == 0, done.stderr.decode()
    return list(map(json.loads, done.stdout.splitlines()))


def in_office(jobs):
    """Each formula is filled down beside its rows."""
    book, width = openpyxl.Workbook(), max(len(columns) for _, columns, _ in jobs)
    sheet, number = book.active, 0
    for code, _, rows in jobs:
        for number, row in enumerate(rows, number + 1):  # noqa: B020
            for column, text in enumerate(row, 1):
                if text:
                    sheet.cell(number, column, text).data_type = "s"
            sheet.cell(number, width + 1, _stored(code, number))
    with tempfile.TemporaryDirectory() as folder:
        book.save(f"{folder}/given.xlsx")
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = [OFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", "given.xlsx"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
        done = openpyxl.load_workbook(f"{folder}/done/given.xlsx", data_only=True).active
    cells = (done.cell(at, width + 1) for at in range(1, number + 1))
    answers = (None if cell.data_type == "e" else "" if cell.value is None else cell.value for cell in cells)
    return [[next(answers) for _ in rows] for _, _, rows in jobs]


def _stored(formula, row):
    """For another row, and with the names that a file has for the newer functions."""

    def changed(found):
        prefix = "_xlfn.ORG.LIBREOFFICE." if found[0] == "REGEX" else "_xlfn."
        return f"{found[1]}{row}" if found[1] else prefix + found[0] if found[2] else found[0]

    newer = "REGEX|TEXTJOIN|SWITCH|NUMBERVALUE|UNICHAR|ISOWEEKNUM|BASE|DECIMAL"
    return re.sub(rf'"[^"]*"|\b([A-Z])2\b|\b({newer})\b', changed, formula)
