{{ fail "invalid on purpose" }}
