"""The web server: routes, sockets, rooms, the scheduler and the limits."""
