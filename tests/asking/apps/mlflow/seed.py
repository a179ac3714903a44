"""Runs in MLflow's own environment, with the store's address as the argument."""

import sys

from mlflow import MlflowClient  # type: ignore[import-not-found]

client = MlflowClient(tracking_uri=sys.argv[1], registry_uri=sys.argv[1])
experiment = client.create_experiment("forecast")
for number in range(1, 10):
    run = client.create_run(experiment, run_name=f"trial-{number:02}").info.run_id
    client.log_param(run, "depth", number)
    client.log_metric(run, "error", 1 / number)
    client.set_terminated(run)
for number in range(1, 4):
    client.create_registered_model(f"model-{number:02}")
