mirrors:
  https://charts.example.com: vendor
