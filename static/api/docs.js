Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  url: new URL("openapi.json", location.href).href,
  dom_id: "#docs",
  tryItOutEnabled: true,
  validatorUrl: null,
});
