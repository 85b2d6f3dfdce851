select * from teams
