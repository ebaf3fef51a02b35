resource "readiness_endpoint_gate" "this" {
  when = "create"

  http {
    url              = "https://workspace.example.test:443/api/2.0/workspace/get-status"
    auth             = "databricks"
    method           = "GET"
    headers          = { X-Team = "data" }
    expect_headers   = { Content-Type = "application/json" }
    body_regex       = "DIRECTORY"
    follow_redirects = true
    insecure         = false
  }

  tcp {
    name        = "tls"
    address     = "workspace.example.test:443"
    tls         = true
    server_name = "db.example.test"
  }

  dns {
    name   = "127.0.0.1"
    type   = "A"
    values = ["127.0.0.1"]
  }

  stable_for = "0s"
}
