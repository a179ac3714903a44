"""Runs in Tryton's own environment."""

from proteus import Model, config  # type: ignore[import-not-found]

config.set_trytond("sqlite:///office")

# Otherwise the first sign-in opens the set-up wizard.
for step in Model.get("ir.module.config_wizard.item").find():
    step.state = "done"
    step.save()
for user in Model.get("res.user").find([("login", "=", "admin")]):
    for action in list(user.actions):
        user.actions.remove(action)
    user.save()

for number in range(1, 13):
    Model.get("party.party")(name=f"Customer {number:02}").save()
