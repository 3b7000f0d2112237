SwaggerUIBundle({ url: "/openapi.json", dom_id: "main", docExpansion: "none", validatorUrl: null });
