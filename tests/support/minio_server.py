"""A MinIO server on loopback, with dummy keys."""

import os
import socket
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryDirectory

KEY, SECRET = "dummykey", "dummysecret"


@contextmanager
def running_minio():
    """Runs a new server with the bucket `lake`, and gives the variables that lead to it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home}
        environment |= {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
        environment |= {f"MINIO_{it}": "off" for it in ["UPDATE", "BROWSER", "CALLHOME_ENABLE"]}
        command = ["minio", "server", "data", "--quiet", "--address", address]
        with subprocess.Popen(command, cwd=home, env=environment) as server:
            try:
                create = ["curl", "-sf", "--noproxy", "*", "-X", "PUT", f"http://{address}/lake"]
                create += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY}:{SECRET}", "-d", ""]
                retries = ["--retry", "60", "--retry-delay", "1", "--retry-all-errors"]
                subprocess.run(create + retries, check=True)
                yield {
                    "AWS_ENDPOINT_URL": f"http://{address}",
                    "AWS_REGION": "us-east-1",
                    "AWS_ACCESS_KEY_ID": KEY,
                    "AWS_SECRET_ACCESS_KEY": SECRET,
                }
            finally:
                server.kill()
