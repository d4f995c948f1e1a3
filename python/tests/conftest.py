import os

import pytest
from hypothesis import HealthCheck, settings

import frameworks

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("UPSWEEP_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# JAX would take three quarters of the card from the other frameworks.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(params=["torch-cpu", "jax-cpu", "torch-gpu", "cupy-gpu", "jax-gpu"])
def framework(request):
    return frameworks.load(request.param)


@pytest.fixture(params=["torch-gpu", "cupy-gpu", "jax-gpu"])
def gpu(request):
    return frameworks.load(request.param)


@pytest.fixture(params=["torch-gpu", "cupy-gpu"])
def gpu_with_streams(request):
    return frameworks.load(request.param)


@pytest.fixture(params=["cpu", "gpu"])
def on_torch(request):
    return frameworks.load(f"torch-{request.param}")
