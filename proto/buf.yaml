version: v2
lint:
  use:
    - STANDARD
  except:
    # Google's API guidelines return the resource itself from standard methods.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
