import SwaggerUI from "swagger-ui-dist/swagger-ui-bundle";
import "swagger-ui-dist/swagger-ui.css";

const answers = { responses: { 200: { description: "The orders" } } };
const paths = {
  "/api?ms=900": { get: { summary: "List the orders", ...answers } },
  "/api?code=201": { post: { summary: "Add an order", ...answers } },
};
const components = { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } };
SwaggerUI({ dom_id: "#root", validatorUrl: null, spec: { openapi: "3.0.0", info: { title: "Shop", version: "1" }, paths, components } });
