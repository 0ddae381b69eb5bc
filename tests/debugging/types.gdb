info args
info locals
print *grid
print global
print tentative
print ratio
print per_thread
print own_thread
print environ != 0
print ONLY_A_CONSTANT + 0
print *(struct only_in_a_cast *) only
print sizeof varying
print function(4)
ptype struct node
ptype inspect
whatis plain
whatis only
whatis tiny
whatis ratio
continue
print shadowed
print calls
continue
info args
