"""Knowledge in, findings and changes out."""
