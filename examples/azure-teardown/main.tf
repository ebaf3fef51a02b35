terraform {
  required_providers {
    azurerm   = { source = "hashicorp/azurerm" }
    readiness = { source = "readiness/readiness" }
  }
}

provider "azurerm" {
  features {}
}

variable "app_name" {
  type        = string
  description = "The web app's name, which must be unique in all of Azure."
}

resource "azurerm_resource_group" "this" {
  name     = var.app_name
  location = "westeurope"
}

resource "azurerm_virtual_network" "this" {
  name                = var.app_name
  resource_group_name = azurerm_resource_group.this.name
  location            = azurerm_resource_group.this.location
  address_space       = ["10.5.0.0/16"]
}

resource "azurerm_subnet" "apps" {
  name                 = "apps"
  resource_group_name  = azurerm_resource_group.this.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.5.0.0/24"]

  delegation {
    name = "apps"
    service_delegation {
      name    = "Microsoft.Web/serverFarms"
      actions = ["Microsoft.Network/virtualNetworks/subnets/action"]
    }
  }
}

# Each gate stands between what lingers and what it would block. Destroy runs from the bottom up.

# App Service keeps its link on the subnet for up to 20 minutes after the app is deleted.
resource "readiness_drain_gate" "subnet" {
  azure {
    subnet_ids = [azurerm_subnet.apps.id]
  }

  triggers = { subnet = azurerm_subnet.apps.id }
}

resource "azurerm_linux_web_app" "this" {
  name                      = var.app_name
  resource_group_name       = azurerm_resource_group.this.name
  location                  = azurerm_resource_group.this.location
  service_plan_id           = azurerm_service_plan.this.id
  virtual_network_subnet_id = azurerm_subnet.apps.id
  site_config {}

  depends_on = [readiness_drain_gate.subnet]
}

resource "azurerm_service_plan" "this" {
  name                = var.app_name
  resource_group_name = azurerm_resource_group.this.name
  location            = azurerm_resource_group.this.location
  os_type             = "Linux"
  sku_name            = "B1"

  # The link can last as long as the plan does.
  depends_on = [readiness_drain_gate.subnet]
}

# The app is not deleted until ARM has listed no lock on it for 30 seconds.
resource "readiness_lro_wait" "unlocked" {
  when        = "destroy"
  preset      = "no_locks"
  resource_id = azurerm_linux_web_app.this.id
  stable_for  = "30s"
  triggers    = { app = azurerm_linux_web_app.this.id }

  timeouts {
    delete = "10m"
  }
}

resource "azurerm_management_lock" "app" {
  name       = "keep"
  scope      = azurerm_linux_web_app.this.id
  lock_level = "CanNotDelete"

  depends_on = [readiness_lro_wait.unlocked]
}
