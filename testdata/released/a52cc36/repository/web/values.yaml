comment: not a manifest
