embedded_files += files('context.jsonld', 'service.jsonld')
