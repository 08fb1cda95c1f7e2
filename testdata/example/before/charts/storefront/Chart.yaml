apiVersion: v2
name: storefront
description: The shop's web front end
version: 1.0.0
