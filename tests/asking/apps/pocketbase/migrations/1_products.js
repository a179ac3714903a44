/* global migrate, Collection, Record */
migrate((app) => {
  const products = new Collection({
    name: "products",
    type: "base",
    fields: [
      { name: "name", type: "text", presentable: true, required: true },
      { name: "price", type: "number" },
    ],
  });
  app.save(products);
  for (let n = 1; n <= 9; n++) {
    app.save(new Record(products, { name: `Product 0${n}`, price: 10 * n }));
  }

  // A sign-in from a new place would send mail.
  const admins = app.findCollectionByNameOrId("_superusers");
  admins.authAlert.enabled = false;
  app.save(admins);
});
