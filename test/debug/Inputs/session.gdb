set breakpoint pending on
set print static-members off
break amplify
run
delete
break inspect.cpp:20
continue
backtrace 2
info args
info locals
delete
break inspect.cpp:32
continue
info args
echo locals\n
info locals
whatis in
whatis enabled
print *in.data_@4
delete
continue
