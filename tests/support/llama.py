"""SmolLM2-360M-Instruct behind llama.cpp's server, on loopback."""

from contextlib import contextmanager

from tests.support.listening import free_port, listening

SERVER = "llama/bin/llama-server"
WEIGHTS = "models/smollm2-360m.gguf"
NAME = "smollm2-360m"


@contextmanager
def llama_server(program, weights, threads=1, slots=1):
    """Yields the endpoint."""
    port = free_port()
    command = [program, "-m", weights, "--alias", NAME, "--host", "127.0.0.1", "--port", port]
    command += ["-c", max(4096, 1024 * slots), "-t", threads, "-np", slots, "--seed", 1]
    command += ["--offline", "--no-ui"]
    environment = {"OPENBLAS_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    with listening(command, f"http://127.0.0.1:{port}/health", environment):
        yield f"http://127.0.0.1:{port}/v1"
