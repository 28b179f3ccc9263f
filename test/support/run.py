"""%run: notes a command for scripts/pack and, unless lit is only packing, runs it.

Usage: run.py RECORD execute|record succeeds|fails [NAME=VALUE...] PROGRAM [ARGUMENT...]
"""

import json
import os
import re
import subprocess
import sys

record, mode, outcome, *command = sys.argv[1:]
base = json.loads(os.environ.pop("LIT_BASE_ENVIRONMENT"))
set_by_lit = {"LC_CTYPE", "LIT_CURRENT_TESTCASE", "TEMP", "TEMPDIR", "TMP", "TMPDIR"}
variables = {k: v for k, v in os.environ.items() if base.get(k) != v and k not in set_by_lit}
while re.match(r"\w+=", command[0]):
    name, value = command.pop(0).split("=", 1)
    variables[name] = value

fails = outcome == "fails"
with open(record, "a") as file:
    step = {"command": command, "variables": variables, "folder": os.getcwd(), "fails": fails}
    print(json.dumps(step), file=file)

if mode == "execute":
    status = subprocess.call(command, env=os.environ | variables, timeout=300)
    if status < 0:
        sys.exit(f"{command[0]} was killed by signal {-status}")
    sys.exit(status == 0 if fails else status)
