schema: 3
name: shop
repos:
  - name: shop
    location: .
  - name: admin
    location: ../admin/.spektacular
knowledge:
  sources:
    - name: platform
      provider: file
      config:
        location: ../platform
