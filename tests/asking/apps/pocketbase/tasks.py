from ...data import added, edited, removed
from ...task import Task

SIGN_IN = [
    "fill 'input[type=email]' admin@example.test",
    "fill 'input[type=password]' --secret password",
    """click 'button "Login"'""",
]
PRODUCTS = "click text=products"
OPEN_PRODUCT = [PRODUCTS, """click 'cell "Product 07"'"""]
BROWSE = [PRODUCTS, "expect --text 'Product 07'"]
RECORDS = r"/records\b"

TASKS = [
    Task(
        "create-row",
        [
            PRODUCTS,
            """click 'button "New record"'""",
            """fill 'textbox "name *"' 'Product 31'""",
            """fill 'spinbutton "price"' 45""",
            """click 'button "Create"'""",
        ],
        effects=[added("products", name="Product 31", price="45")],
        word="Product 31",
        commit=RECORDS,
    ),
    Task(
        "edit-row",
        [*OPEN_PRODUCT, """fill 'spinbutton "price"' 45""", """click 'button "Save changes"'"""],
        effects=[edited("products", name="Product 07", price="45")],
        word="Product 07",
        commit=RECORDS,
    ),
    Task(
        "delete-row",
        [
            *OPEN_PRODUCT,
            """click 'button "More options"'""",
            """click 'button "Delete"'""",
            """click 'button "Delete record"'""",
        ],
        effects=[removed("products", name="Product 07")],
        word="Product 07",
        commit=RECORDS,
    ),
]
